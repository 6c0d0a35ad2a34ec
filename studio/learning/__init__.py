"""The recognisers, and what they tell an author about their takes."""
