"""A soak's results: the files that a failure leaves, the summary, and JUnit XML."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree

import msgspec

from wayfield_lab.soak.jobs import Result
from wayfield_protocol.text import printable


@dataclass
class Report:
    folder: Path  # made at the first failure
    command: str  # that plays one match again, given `--seed`
    results: list[Result] = field(default_factory=list)
    files: dict[int, dict[str, str]] = field(default_factory=dict)  # by seed

    def add(self, result: Result) -> None:
        """Write a failure's evidence at once, so that an interrupted soak loses none."""
        self.results.append(replace(result, replay=b"", shrunk=""))
        evidence = ("replay", "wfr", result.replay), ("scenario", "toml", result.shrunk.encode())
        for what, suffix, data in evidence:
            if data:
                path = self.folder / f"seed-{result.seed}.{suffix}"
                self.folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                self.files.setdefault(result.seed, {})[what] = printable(path)

    @property
    def failures(self) -> list[Result]:
        return [each for each in self._by_seed() if each.findings]

    def _by_seed(self) -> list[Result]:
        return sorted(self.results, key=lambda each: each.seed)

    def failure_lines(self, result: Result) -> Iterator[str]:
        for finding in result.findings:
            yield f"seed {result.seed}: {finding.kind} at tick {finding.tick}: {finding.detail}"
        yield f"  again:    {self.command} --seed {result.seed}"
        for what, path in self.files.get(result.seed, {}).items():
            yield f"  {what + ':':<9} {path}"

    def summary(self, seconds: float) -> str:
        ticks, orders, refused = (
            sum(getattr(each, name) for each in self.results)
            for name in ("ticks", "orders", "refused")
        )
        kinds = Counter(each.findings[0].kind for each in self.failures)
        causes = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        verdict = f"{kinds.total():,} failed ({causes})" if kinds else "no findings"
        matches = "1 match" if len(self.results) == 1 else f"{len(self.results):,} matches"
        played = f"{matches}, {ticks:,} ticks and {orders:,} orders ({refused:,} refused)"
        return f"{played} in {seconds:.0f} s: {verdict}"

    def as_json(self) -> dict[str, object]:
        findings = [
            msgspec.to_builtins(finding) | {"seed": each.seed} | self.files.get(each.seed, {})
            for each in self.failures
            for finding in each.findings
        ]
        names = ("seed", "name", "ticks", "hash", "orders", "refused")
        results = [{name: getattr(each, name) for name in names} for each in self._by_seed()]
        return {"matches": len(results), "findings": findings, "results": results}

    def junit(self) -> bytes:
        suite = ElementTree.Element(
            "testsuite",
            name="wayfield soak",
            tests=str(len(self.results)),
            failures=str(len(self.failures)),
            time=f"{sum(each.seconds for each in self.results):.3f}",
        )
        for each in self._by_seed():
            about = {
                "classname": "soak",
                "name": f"seed {each.seed}",
                "time": f"{each.seconds:.3f}",
            }
            case = ElementTree.SubElement(suite, "testcase", about)
            if each.findings:
                about = {
                    "type": each.findings[0].kind,
                    "message": printable(each.findings[0].detail),
                }
                failure = ElementTree.SubElement(case, "failure", about)
                failure.text = "\n".join(map(printable, self.failure_lines(each)))
        ElementTree.indent(suite)
        xml: bytes = ElementTree.tostring(suite, "utf-8", xml_declaration=True)
        return xml
