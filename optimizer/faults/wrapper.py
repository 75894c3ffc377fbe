"""A real compiler with an edit of the IR in front of llc, or of the assembly behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from kernel.ir.layout import GCN_LAYOUT, R600_LAYOUT, DataLayout
from kernel.ir.model import Module
from kernel.ir.reader import read_module
from kernel.ir.writer import write_module
from kernel.targets import Target
from optimizer.calls import Call, Compiler, Outcome

IrEdit = Callable[[Module, DataLayout], object]
AssemblyEdit = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Wrapped:
    """A compiler with an edit in front of it or behind it.

    To the rest of the farm it is just another compiler.
    """

    inner: Compiler
    name: str
    in_front: IrEdit | None = None
    behind: AssemblyEdit | None = None

    @property
    def spec(self) -> str:
        return f"{self.inner.spec}+{self.name}"

    @property
    def version(self) -> str:
        return self.inner.version

    @property
    def identity(self) -> str:
        return f"{self.inner.identity}+{self.name}"

    @property
    def weak(self) -> bool:
        return self.inner.weak

    @property
    def has_opt(self) -> bool:
        return self.inner.has_opt

    @property
    def has_disassembler(self) -> bool:
        return self.inner.has_disassembler

    @property
    def levels(self) -> tuple[str, ...]:
        return self.inner.levels

    @property
    def revision(self) -> str:
        return self.inner.revision

    @property
    def shares_modules(self) -> bool:
        """An edit is meant for one case."""
        return False

    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]:
        if call.tool != "llc":
            return self.inner.run(call, texts)
        layout = R600_LAYOUT if any("=r600" in argument for argument in call.arguments) else GCN_LAYOUT
        outcomes = self.inner.run(call, [self._edited(text, layout) for text in texts])
        if self.behind is None:
            return outcomes
        return [replace(outcome, stdout=self.behind(outcome.stdout)) for outcome in outcomes]

    def _edited(self, text: str, layout: DataLayout) -> str:
        if self.in_front is None:
            return text
        module = read_module(text)
        self.in_front(module, layout)
        return write_module(module)

    def supports(self, target: Target) -> bool:
        return self.inner.supports(target)

    def triple_for(self, target: Target) -> str:
        return self.inner.triple_for(target)

    def recheck(self) -> None:
        self.inner.recheck()

    def close(self) -> None:
        self.inner.close()
