"""A process group on `torch.distributed`. A group of one imports no torch."""

import itertools
import os
import pickle
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from drone_nav.errors import DroneNavError

if TYPE_CHECKING:
    from torch import Tensor

TIMEOUT = timedelta(hours=24)
"""One rank may fly far longer than another. A rank that exits is detected at once."""
_launch_counter = itertools.count()


class Rendezvous(NamedTuple):
    """Where the ranks connect. It can be sent to another process."""

    name: str
    file: str | None = None
    """A file store's path, on one machine without torchrun. Otherwise torchrun's store is used."""


class Team:
    """A process group. Every rank must make the same calls in the same order."""

    def __init__(self, rank: int = 0, size: int = 1, rendezvous: Rendezvous | None = None) -> None:
        self.rank, self.size, self.rendezvous = rank, size, rendezvous
        self.local_rank, self.local_size = 0, 1
        """Among torchrun's ranks on this machine."""
        if size > 1 and rendezvous:
            self._group = _connect(rendezvous, rank, size)

    @staticmethod
    def of_torchrun() -> Team:
        """Return the group that torchrun started, or one of this process alone."""
        environment = os.environ
        if "TORCHELASTIC_RUN_ID" not in environment:
            return Team()
        name = f"drone-nav/{environment.get('TORCHELASTIC_RESTART_COUNT')}/{next(_launch_counter)}"
        team = Team(int(environment["RANK"]), int(environment["WORLD_SIZE"]), Rendezvous(name))
        team.local_rank, team.local_size = (
            int(environment["LOCAL_RANK"]),
            int(environment["LOCAL_WORLD_SIZE"]),
        )
        return team

    def all_reduce(self, tensor: Tensor, operation: str) -> Tensor:
        """Return the reduction of the ranks' tensors, on the CPU. `operation` is SUM or MAX."""
        from torch import distributed

        tensor = tensor.detach().to("cpu", copy=True)
        try:
            self._group.allreduce([tensor], getattr(distributed.ReduceOp, operation)).wait()
        except RuntimeError as error:
            raise DroneNavError(f"lost the connection to another rank: {error}") from None
        return tensor

    def all_reduce_max(self, *values: float) -> list[float]:
        """Return the maximum of each of `values` over the ranks."""
        if self.size == 1:
            return list(values)
        import torch

        return self.all_reduce(torch.tensor(values, dtype=torch.float64), "MAX").tolist()

    def all_reduce_mean(self, tensors: Sequence[Tensor]) -> None:
        """Replace each of `tensors` by its mean over the ranks, in one exchange."""
        import torch

        means = (
            self.all_reduce(torch.cat([tensor.flatten() for tensor in tensors]), "SUM") / self.size
        )
        for tensor, mean in zip(tensors, means.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view_as(tensor))

    def broadcast[T](self, value: T, source_rank: int = 0) -> T:
        """Return the `value` of `source_rank`."""
        if self.size == 1:
            return value
        import torch

        payload = bytearray(pickle.dumps(value) if self.rank == source_rank else b"")
        payload += bytes(int(self.all_reduce_max(len(payload))[0]) - len(payload))
        result: T = pickle.loads(
            self.all_reduce(torch.frombuffer(payload, dtype=torch.uint8), "SUM").numpy().data
        )
        return result

    def all_gather[T](self, value: T) -> list[T]:
        """Return each rank's `value`, in rank order."""
        return [self.broadcast(value, source_rank) for source_rank in range(self.size)]


def _connect(rendezvous: Rendezvous, rank: int, size: int) -> Any:
    """Return the gloo group. If every rank is on one machine, it listens on loopback only."""
    import torch

    distributed: Any = torch.distributed
    environment, gloo = os.environ, distributed.ProcessGroupGloo
    options = gloo._Options()
    if rendezvous.file:
        store = distributed.FileStore(rendezvous.file)
    else:
        store = distributed.TCPStore(environment["MASTER_ADDR"], int(environment["MASTER_PORT"]))
    if rendezvous.file or environment["LOCAL_WORLD_SIZE"] == environment["WORLD_SIZE"]:
        device = gloo.create_device(hostname="127.0.0.1")
    elif interface := environment.get("GLOO_SOCKET_IFNAME"):
        device = gloo.create_device(interface=interface)
    else:
        device = gloo.create_default_device()
    options._devices, options._timeout = [device], TIMEOUT
    return gloo(distributed.PrefixStore(rendezvous.name, store), rank, size, options)
