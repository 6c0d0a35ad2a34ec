"""The sensor host: ids, supervision, clocks and buffers."""
