"""Each public module is one `./run bench NAME`."""
