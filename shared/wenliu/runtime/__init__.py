"""What a service runs in: its settings, its host process, RPC and the stream."""
