"""moto's S3 server on loopback, which here also counts what it serves, and fails or waits when told to."""

import contextlib
import json
import logging
import os
import re
import subprocess
import sys
import threading
import time
import urllib.request

# Nothing may look for real credentials, a real region or a real host.
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "key-of-the-environment",
    "AWS_SECRET_ACCESS_KEY": "secret-of-the-environment",
    "AWS_REGION": "us-east-1",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


class Server:
    def __init__(self, port):
        self.endpoint = f"http://127.0.0.1:{port}"
        self.environment = ENVIRONMENT | {"AWS_ENDPOINT_URL": self.endpoint, "AWS_ENDPOINT_URL_S3": self.endpoint}

    def _control(self, **command):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.endpoint + "/_control", json.dumps(command).encode()) as answer:
            return json.load(answer)

    def behave(self, *rules, page_size=1000):
        """Forgets the requests so far. A rule has a pattern `on` for "METHOD /bucket/key?query", and may have `skip`,
        `times`, and then `wait` in seconds, `status` with a `message`, or `cut` to break off the answer."""
        self._control(rules=rules, page_size=page_size)

    def requests(self):
        """Each has `line`, `key` (who signed it), `bytes` (served) and `together` (requests open at its start)."""
        return self._control()

    def put(self, bucket, objects):
        self._control(bucket=bucket, put={key: data.hex() for key, data in objects.items()})

    def keys(self, bucket):
        """Without the empty objects that stand for folders."""
        return sorted(key for key in self._control(bucket=bucket, put={}) if not key.endswith("/"))


@contextlib.contextmanager
def running():
    command = [sys.executable, __file__]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | ENVIRONMENT
    ) as child:
        yield Server(int(child.stdout.readline()))


class Application:
    def __init__(self):
        from moto.moto_server.werkzeug_app import create_backend_app
        from moto.s3.models import s3_backends

        self.s3 = create_backend_app("s3")
        self.store = s3_backends["123456789012"]["aws"]
        self.lock = threading.Lock()
        self.rules, self.page_size, self.seen, self.open = [], 1000, [], 0

    def __call__(self, environ, start):
        if environ["PATH_INFO"] == "/_control":
            answer = self.control(json.loads(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))))
            start("200 OK", [])
            return [json.dumps(answer).encode()]
        environ["QUERY_STRING"] = environ["QUERY_STRING"].replace("max-keys=1000", f"max-keys={self.page_size}")
        line = f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}?{environ['QUERY_STRING']}"
        signer = re.search("Credential=([^/]*)", environ.get("HTTP_AUTHORIZATION", ""))
        with self.lock:
            self.open += 1
            request = {"line": line, "key": signer and signer[1], "bytes": 0, "together": self.open}
            self.seen.append(request)
            rule = self.rule_for(line)
        time.sleep(rule.get("wait", 0))
        with self.lock:  # moto's own state is not safe for threads
            self.open -= 1
            body = self.refuse(rule, environ, start) if "status" in rule else b"".join(self.s3(environ, start))
            request["bytes"] = len(body)
        return [body[: len(body) // 2] if rule.get("cut") else body]

    def rule_for(self, line):
        for rule in self.rules:
            if re.search(rule["on"], line):
                rule["skip"] = rule.get("skip", 0) - 1
                if -rule.get("times", float("inf")) <= rule["skip"] < 0:
                    return rule
        return {}

    def refuse(self, rule, environ, start):
        from werkzeug.wrappers import Request

        Request(environ).get_data()
        code = {403: "AccessDenied", 500: "InternalError", 503: "SlowDown"}[rule["status"]]
        body = f"<Error><Code>{code}</Code><Message>{rule.get('message', code)}</Message></Error>".encode()
        start(f"{rule['status']} {code}", [("Content-Type", "application/xml"), ("Content-Length", str(len(body)))])
        return b"" if environ["REQUEST_METHOD"] == "HEAD" else body

    def control(self, command):
        with self.lock:
            if "rules" in command:
                self.rules, self.page_size, self.seen = command["rules"], command["page_size"], []
            if "bucket" not in command:
                return self.seen
            bucket = self.store.buckets.get(command["bucket"]) or self.store.create_bucket(
                command["bucket"], "us-east-1"
            )
            for key, data in command["put"].items():
                self.store.put_object(bucket.name, key, bytes.fromhex(data))
            return list(bucket.keys)


def serve():
    from werkzeug.serving import make_server

    logging.disable()
    server = make_server("127.0.0.1", 0, Application(), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.port, flush=True)
    sys.stdin.read()  # until the parent ends
    os._exit(0)


if __name__ == "__main__":
    serve()
