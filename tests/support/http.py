import json
import urllib.error
import urllib.request


def fetch(url, body=None, headers=None, tls=None):
    """The status and the text. With a body it is a POST, of JSON unless that is bytes."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, headers or {})
    try:
        with urllib.request.urlopen(request, timeout=120, context=tls) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()
