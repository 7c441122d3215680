"""Serves moto on loopback, and carries out each write of AWS's Go SDK once.

The SDK closes a request's body when the answer's headers arrive. On loopback that can be before Go has finished with
the body, and smithy-go 1.25 then reports an error that drops the connection. The SDK repeats a call that had succeeded,
and the repeat fails with "not found" or "already exists". A few calls in a thousand meet this, under OpenTofu too. A
repeat has the invocation ID of its first attempt, so it gets that attempt's answer.
"""

import os
import sys

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple
from werkzeug.test import run_wsgi_app

moto = DomainDispatcherApplication(create_backend_app)
successes = {}


def application(environ, start_response):
    invocation = environ.get("HTTP_AMZ_SDK_INVOCATION_ID")
    # Plinth's own S3 client has to cope with what a repeat really does.
    from_go = "aws-sdk-go-v2/" in environ.get("HTTP_USER_AGENT", "")
    if not invocation or not from_go or environ["REQUEST_METHOD"] in ("GET", "HEAD"):
        return moto(environ, start_response)

    body, status, headers = successes.get(invocation) or run_wsgi_app(moto, environ, buffered=True)
    if status.startswith("2"):
        successes[invocation] = (body, status, headers)
    start_response(status, headers.to_wsgi_list())
    return body


port = sys.argv[1]
# moto puts this port into the URLs that it gives out.
os.environ["MOTO_PORT"] = port
run_simple("127.0.0.1", int(port), application, threaded=True)
