"""Runs a case with wgpu, as a judge that shares no code with Coral."""

import multiprocessing
import os
from multiprocessing.connection import Connection
from typing import Any

from .case import Case, Failure, Results
from .inputs import Kernel

TIME_LIMIT_SECONDS = 30
FEATURES = {"shader-f16", "shader-f64", "shader-int64", "subgroup"}


def binding_type(binding: dict[str, Any]) -> str:
    if binding["space"] == "uniform":
        return "uniform"
    return "storage" if binding["writable"] else "read-only-storage"


def launch(device: Any, case: Case, kernel: Kernel) -> Results:
    given = {buffer.binding: buffer.data for buffer in case.buffers}
    described = {f"{each['group']}:{each['binding']}": each for each in kernel["bindings"]}
    if "push" in given:
        raise ValueError("push constants are not passed on")
    buffers = {
        name: device.create_buffer_with_data(
            data=given.get(name) or bytes(each["least_bytes"] + 16),
            usage="UNIFORM" if each["space"] == "uniform" else "STORAGE|COPY_SRC",
        )
        for name, each in described.items()
    }
    layouts, groups = [], []
    for group in range(1 + max((each["group"] for each in described.values()), default=-1)):
        members = {name: each for name, each in described.items() if each["group"] == group}
        types = [
            {"binding": b["binding"], "visibility": "COMPUTE", "buffer": {"type": binding_type(b)}}
            for b in members.values()
        ]
        resources = [
            {"binding": each["binding"], "resource": {"buffer": buffers[name]}}
            for name, each in members.items()
        ]
        layouts.append(device.create_bind_group_layout(entries=types))
        groups.append(device.create_bind_group(layout=layouts[-1], entries=resources))

    code = case.source if case.suffix == ".spv" else case.source.decode()
    pipeline = device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=layouts),
        compute={"module": device.create_shader_module(code=code), "entry_point": kernel["name"]},
    )
    encoder = device.create_command_encoder()
    commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    for number, group in enumerate(groups):
        commands.set_bind_group(number, group)
    commands.dispatch_workgroups(*case.groups)
    commands.end()
    device.queue.submit([encoder.finish()])
    written = (buffer.binding for buffer in case.buffers if buffer.writable)
    return {name: bytes(device.queue.read_buffer(buffers[name])) for name in written}


def serve(pipe: Connection) -> None:
    # Drivers print their complaints, which would break up the list of verdicts.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    import wgpu

    # Never a GPU, since the inputs may make a shader loop for ever.
    adapters = [a for a in wgpu.gpu.enumerate_adapters_sync() if a.info["adapter_type"] == "CPU"]
    [adapter, *_] = (each for each in adapters if each.info["backend_type"] == "Vulkan")
    device = adapter.request_device_sync(required_features=list(FEATURES & adapter.features))
    while True:
        request = pipe.recv()
        try:
            pipe.send(launch(device, *request))
        except (wgpu.GPUError, RuntimeError, ValueError) as error:
            pipe.send(" ".join(str(error).split())[:200])


class Lavapipe:
    """It lives in a process of its own, because some shaders crash or hang it."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.worker = context.Process(target=serve, args=(theirs,), daemon=True)
        self.worker.start()
        theirs.close()

    def run(self, case: Case, kernel: Kernel) -> Results:
        self.pipe.send((case, kernel))
        try:
            reply: Results | str | None = (
                self.pipe.recv() if self.pipe.poll(TIME_LIMIT_SECONDS) else None
            )
        except (EOFError, ConnectionError):
            reply = None
        if isinstance(reply, dict):
            return reply
        if reply is None:
            self.worker.kill()
            self.start()
        raise Failure(reply or "it crashed or hung", "")
