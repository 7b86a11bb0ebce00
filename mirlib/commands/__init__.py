"""The subcommands of `mirlib`, one function each. Heavy imports wait until one is called."""
