"""Each module adds its commands to `cli.app`, and imports heavy code only when one runs."""
