"""The first working on a table: the queries that fit a question, and the model's choice of one."""
