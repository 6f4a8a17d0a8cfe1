"""A throwaway certificate authority, and what it signs."""

import subprocess
from pathlib import Path


def make_certificates(folder: Path, openssl: str) -> None:
    """Writes ca.crt, and .crt, .key and .pem (both in one) for `server` and for `client`."""

    def certificate(name, *options):
        key = [
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:prime256v1",
            "-nodes",
            "-keyout",
            f"{name}.key",
        ]
        command = [openssl, "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    certificate("ca", "-addext", "keyUsage=keyCertSign")
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    for name in ("server", "client"):
        certificate(name, *signed, "-addext", "subjectAltName=IP:127.0.0.1")
        parts = [(folder / f"{name}.{kind}").read_text() for kind in ("key", "crt")]
        (folder / f"{name}.pem").write_text("".join(parts))
