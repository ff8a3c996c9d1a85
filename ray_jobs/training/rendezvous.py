"""Ray Train's workers form a torch process group, through a store on the first one's address."""

import os
import socket
from datetime import timedelta

import torch
from ray.train import get_context
from ray.train.collective import broadcast_from_rank_zero
from ray.train.torch import get_device
from ray.util import get_node_ip_address
from torch import distributed

from ray_jobs.training.collectives import ProcessGroup

# A worker may wait this long for another, which may be fetching a model or storing a checkpoint.
PATIENCE = timedelta(minutes=30)


def join() -> ProcessGroup:
    """Call it before importing DeepSpeed, which reads the variables that it sets."""
    context, device = get_context(), get_device()
    rank, size, gpu = context.get_world_rank(), context.get_world_size(), device.type == "cuda"
    # With over ten GPUs, Ray's local ranks and devices are in other orders.
    local = device.index if gpu else context.get_local_rank()
    os.environ.update(RANK=str(rank), WORLD_SIZE=str(size), LOCAL_RANK=str(local))
    os.environ["DS_ACCELERATOR"] = device.type
    if gpu:
        torch.cuda.set_device(device)  # NCCL gathers objects there.
    distributed.init_process_group(
        "nccl" if gpu else "gloo",
        store=_store(rank, size),
        rank=rank,
        world_size=size,
        timeout=PATIENCE,
    )
    return ProcessGroup(device)


def _store(rank: int, size: int) -> distributed.TCPStore:
    if rank:
        host, port = broadcast_from_rank_zero(None)
        return distributed.TCPStore(host, port, size, timeout=PATIENCE)
    host = get_node_ip_address()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, 0), family=family, backlog=size)
    host, port = broadcast_from_rank_zero((host, listener.getsockname()[1]))
    return distributed.TCPStore(
        host, port, size, is_master=True, timeout=PATIENCE, master_listen_fd=listener.detach()
    )
