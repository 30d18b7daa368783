"""One folder a service. Each has `service.build`; only `cli` puts them together."""
