"""Has Tint, the WGSL compiler of Chromium, compile every shader: python tests/tint.py FOLDER

`FLIPMIX_SHADERS=FOLDER cargo test every_shader` fills the folder. Tint is stricter than naga, above all about
barriers in control flow that may differ between threads. chromium must be on the path.
"""

import http.server
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PATIENCE_SECONDS = 600
# Only Tint's check of uniformity refuses this, so it shows that the check ran.
DIVERGENT = """@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u { workgroupBarrier(); }
}"""
PAGE = """<script type="module">
const complaints = {};
try {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice();
  for (const [name, code] of Object.entries(await (await fetch("shaders")).json())) {
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    complaints[name] = messages.filter((m) => m.type !== "info").map((m) => `line ${m.lineNum}: ${m.message}`);
  }
} catch (error) {
  complaints.chromium = [String(error)];
}
await fetch("complaints", { method: "POST", body: JSON.stringify(complaints) });
</script>"""
FLAGS = """--headless --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --no-first-run --disable-quic
    --disable-background-networking --disable-component-update --disable-sync"""


def complaints_of_tint(shaders: dict[str, str]) -> dict[str, list[str]]:
    complaints: dict[str, list[str]] = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        # Chromium opens connections that it may never use.
        timeout = 5

        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write((json.dumps(shaders) if self.path == "/shaders" else PAGE).encode())

        def do_POST(self) -> None:
            complaints.update(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with (
        http.server.HTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        server.timeout = 1
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        page = f"http://127.0.0.1:{server.server_port}/"
        command = ["chromium", *FLAGS.split(), *as_root, f"--user-data-dir={profile}", page]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not complaints and browser.poll() is None and time.monotonic() < deadline:
                server.handle_request()
            browser.terminate()
    return complaints


def main() -> None:
    shaders = {path.name: path.read_text() for path in sorted(Path(sys.argv[1]).glob("*.wgsl"))}
    complaints = complaints_of_tint(shaders | {"divergent": DIVERGENT})
    if not shaders or not any("uniform" in complaint for complaint in complaints.pop("divergent", [])):
        sys.exit(f"Tint checked nothing: {len(shaders)} shaders, and the answer {complaints}")
    faults = [f"{name}, {complaint}" for name, of_shader in complaints.items() for complaint in of_shader]
    if faults:
        sys.exit("\n".join(faults))
    print(f"Tint accepts all {len(shaders)} shaders.")


if __name__ == "__main__":
    main()
