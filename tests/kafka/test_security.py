"""Everything locked at once: SASL and TLS to Kafka, a password and TLS to Redis, tokens and mutual
TLS on gRPC and HTTP."""

import ssl
from dataclasses import replace

import pytest
import trustme
from cryptography.hazmat.primitives import serialization as form

from tests.support.clusters import Cluster
from tests.support.http import fetch
from tests.support.kafka_servers import KafkaServer, single_node
from tests.support.processes import free_port
from tests.support.redis_servers import RedisServer
from wenliu import Client
from wenliu.client.credentials import Credentials
from wenliu.errors import Forbidden, Unauthenticated, Unavailable
from wenliu.runtime.stream.topology import ESSENTIAL, SERVICES


@pytest.fixture
def pem(tmp_path):
    """The files of an authority, and of a certificate with its key."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    issued = authority.issue_cert("127.0.0.1", "localhost", key_type=trustme.KeyType.RSA)
    # Java reads only PKCS #8 keys.
    key = form.load_pem_private_key(issued.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())
    (tmp_path / "server.pem").write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem"), str(tmp_path / "server.pem")


@pytest.fixture
def locked(tmp_path, pem):
    ca, own = pem

    def sasl_over_tls(port, controller_port):
        plain = single_node(port, controller_port)
        login = 'username="w" password="secret" user_w="secret"'
        return plain | {
            "listeners": plain["listeners"].replace("PLAINTEXT", "SASL_SSL"),
            "listener.security.protocol.map": "SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "SASL_SSL",
            "sasl.enabled.mechanisms": "PLAIN",
            "sasl.mechanism.inter.broker.protocol": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                f"org.apache.kafka.common.security.plain.PlainLoginModule required {login};"
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": own,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": ca,
        }

    kafka, port = KafkaServer(tmp_path / "kafka", sasl_over_tls), free_port()
    tls = ["--tls-port", port, "--tls-cert-file", own, "--tls-key-file", own]
    redis = RedisServer(tmp_path / "redis", *tls, "--tls-auth-clients", "no", "--requirepass", "pw")
    credentials = {"token": "writer", "read_token": "reader", "tls_mutual": True}
    credentials |= {"tls_ca": ca, "tls_cert": own, "tls_key": own}
    with Cluster(
        tmp_path,
        kafka,
        f"rediss://:pw@localhost:{port}?ssl_ca_certs={ca}",
        without=",".join(set(SERVICES) - ESSENTIAL),
        kafka_username="w",
        kafka_password="secret",
        kafka_tls_ca=ca,
        **credentials,
    ) as cluster:
        cluster.credentials = Credentials(**credentials)
        cluster.client = Client(cluster.address, cluster.credentials)
        cluster.add("rest", "segmenter", "indexer", "search")
        cluster.add("gateway")
        yield cluster.ready()
    kafka.kill()
    redis.kill()


def test_only_the_right_certificate_and_token_get_in(locked, pem):
    def client(**changes):
        return Client(locked.address, replace(locked.credentials, **changes))

    locked.client.ingest({"id": "a", "text": "渡轮"})
    assert client(token="reader").search("渡轮").total == 1
    with pytest.raises(Forbidden):
        client(token="reader").delete("a")
    with pytest.raises(Unauthenticated):
        client(token="guess").search("渡轮")
    with pytest.raises(Unavailable):
        client(tls_cert="", tls_key="", tls_mutual=False).search("渡轮")

    ca, own = pem
    site, tls = locked.http.replace("http", "https"), ssl.create_default_context(cafile=ca)
    with pytest.raises(OSError):
        fetch(f"{site}/readyz", tls=tls)
    tls.load_cert_chain(own)

    def status(path, token, body):
        return fetch(f"{site}/{path}", body, {"Authorization": f"Bearer {token}"}, tls)[0]

    assert [status("v1/search", token, {"query": "a"}) for token in ("", "reader")] == [401, 200]
    assert [status("v1/delete", token, {"ids": ["a"]}) for token in ("reader", "writer")] == [
        403,
        200,
    ]
    assert [status("metrics", token, None) for token in ("", "reader")] == [401, 200]
