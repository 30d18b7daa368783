"""Messages generated from protos/wenliu/v1 by `make protos`."""
