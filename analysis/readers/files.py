"""Opening and decoding, shared by every reader."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import zstandard

from analysis import limits
from analysis.errors import LogError

CHUNK = 2**18
HEAD = 2**16
GZIP = b"\x1f\x8b"
ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass
class LogFile:
    """A file on disk, under the name that the person knows it by. It may be gzip or zstd compressed."""

    path: Path
    name: str
    position: int = 0  # bytes read from disk so far, for progress

    def chunks(self) -> Iterator[bytes]:
        """The content, decompressed. A compressed stream that is cut short just ends."""
        total = 0
        try:
            with ExitStack() as stack:
                raw = stack.enter_context(self.path.open("rb"))
                stream = stack.enter_context(_decompressed(raw))
                while chunk := stream.read1(CHUNK):
                    total += len(chunk)
                    limits.UNPACKED.check(total, "The unpacked content")
                    self.position = raw.tell()
                    yield chunk
        except EOFError:
            return
        except (gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
            raise LogError(f"The compressed data is damaged ({error}).") from error
        except OSError as error:
            raise LogError(f"The file cannot be opened: {error.strerror}.") from error

    def text(self) -> Iterator[str]:
        """The content as text, in pieces, without BOM or NUL. Bytes that are not text become U+FFFD."""
        chunks = self.chunks()
        first = next(chunks, b"")
        decoder = codecs.getincrementaldecoder(_encoding(first))(errors="replace")
        for chunk in chain([first], chunks):
            if piece := decoder.decode(chunk).replace("\0", ""):
                yield piece

    def lines(self) -> Iterator[str]:
        """Each line without its ending. Only LF and CRLF end one: U+2028 is legal inside JSON strings."""
        begun: list[str] = []
        size, most = 0, limits.RECORD.value
        for piece in self.text():
            *whole, rest = piece.split("\n")
            if whole:
                whole[0] = "".join([*begun, whole[0]])
                begun, size = [], 0
            begun.append(rest)
            size += len(rest)
            for line in whole:
                if len(line) > most:
                    raise limits.RECORD.error("A line")
                yield line.removesuffix("\r")
            if size > most:
                raise limits.RECORD.error("A line")
        if size:
            yield "".join(begun).removesuffix("\r")

    @cached_property
    def head(self) -> str:
        """The start of the text, from which the format is detected."""
        text = ""
        for piece in self.text():
            text = (text + piece).lstrip()
            if len(text) >= HEAD:
                break
        return text[:HEAD]


def _decompressed(raw: io.BufferedReader) -> io.BufferedIOBase:
    magic = raw.peek(4)[:4]
    if magic.startswith(GZIP):
        return gzip.GzipFile(fileobj=raw)
    if magic == ZSTD:
        reader = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True, closefd=False)
        return io.BufferedReader(reader)  # type: ignore[type-var]
    return raw


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a BOM, UTF-16 shows as mostly ASCII text with a zero in every other byte.
    even, odd = start[0:256:2], start[1:256:2]
    if odd.count(0) > 0.7 * len(odd) and even.count(0) < 0.1 * len(even):
        return "utf-16-le"
    if even.count(0) > 0.7 * len(even) and odd.count(0) < 0.1 * len(odd):
        return "utf-16-be"
    return "utf-8-sig"
