"""The runner for many machines: each stage is a Faust app, with a topic before it."""
