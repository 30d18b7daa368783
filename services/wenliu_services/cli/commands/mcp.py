"""`wenliu mcp`: the index as tools for a language model."""

from importlib.util import find_spec

from wenliu.client.client import Client
from wenliu.errors import InvalidInput
from wenliu_services.cli.app import Address, app


@app.command()
def mcp(address: Address = None) -> None:
    """Serve search, documents, stories and briefings over MCP on standard input, read-only."""
    if not find_spec("mcp"):
        raise InvalidInput("this needs the MCP SDK in Wenliu's environment: pip install 'mcp>=2.4'")
    from wenliu_services.cli.mcp_server import build_server

    build_server(Client(address)).run("stdio")
