"""The entry point for clients: admission, status, and every RPC over gRPC and HTTP."""
