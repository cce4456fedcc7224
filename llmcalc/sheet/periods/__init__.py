"""A period as a sheet's input: `/save` finds it in the queries, and `--set` gives another."""
