// The socket to the studio, which comes back by itself after a break.

const RETRY_MS = 1000;

export const element = (id) => document.getElementById(id);

export function link(path, { opened, heard }) {
  let socket;
  const connect = () => {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/${path}`);
    socket.onopen = () => {
      element("problem").textContent = "";
      opened?.();
    };
    socket.onmessage = (event) => {
      const news = JSON.parse(event.data);
      if ("problem" in news) element("problem").textContent = news.problem;
      heard?.(news);
    };
    socket.onclose = () => {
      element("problem").textContent = "The studio can't be reached. If it was started again, scan its new code.";
      setTimeout(connect, RETRY_MS);
    };
  };
  connect();
  // Gives whether it left. Nothing queues behind a stalled network, since it would arrive stale.
  return (message) => {
    if (socket.readyState !== WebSocket.OPEN || socket.bufferedAmount > 2 ** 16) return false;
    socket.send(message instanceof Blob ? message : JSON.stringify(message));
    return true;
  };
}
