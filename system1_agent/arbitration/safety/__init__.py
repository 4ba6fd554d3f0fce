"""The rules that limit speed, and the stopping envelope behind them."""
