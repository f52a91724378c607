"""A mail server on loopback that demands STARTTLS and a login. It prints its port, and then each mail."""

import asyncio
import email
import email.policy
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult


class Printer:
    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(envelope.mail_from, "to", *envelope.rcpt_tos)
        print(mail["Subject"], mail.get_content(), sep="\n", flush=True)
        return "250 OK"


def knows(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"ci@example.invalid", b"-letmein"), handled=False)


async def serve(certificate, key):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    options = {"tls_context": tls, "require_starttls": True, "auth_required": True, "authenticator": knows}
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: SMTP(Printer(), hostname="localhost", **options), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(serve(*sys.argv[1:]))
