"""Reads a .docx file as it shows with all changes accepted: the body, then footnotes, then endnotes."""

import lzma
import posixpath
import zipfile
import zlib

from lxml import etree
from msgspec import Struct

from simlib.document import Document, partly_read
from simlib.errors import coded
from simlib.readers.content import OpenFile
from simlib.readers.limits import MAX_BYTES, MAX_VALUES, UnreadableError, too_many
from simlib.readers.options import ReadOptions

Element = etree._Element

# The container of both the old .doc format and a password-protected .docx.
COMPOUND_FILE_START = b"\xd0\xcf\x11\xe0"
ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# Word's XML compresses about 20 to 1. Parsed, a part of empty elements takes 30 times its size.
MAX_EXPANSION = 200
HARMLESS_BYTES = 8 << 20

# Deleted text, settings (whose tab stops are also called "tab"), and the pinyin above characters.
NOT_TEXT = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
OFF = ("0", "false", "off")
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError, NotImplementedError, OSError)


def read_docx(file: OpenFile, options: ReadOptions) -> Document:
    with file.seekable() as stream:
        if stream.read(len(COMPOUND_FILE_START)) == COMPOUND_FILE_START:
            locked = ENCRYPTED_STREAM in stream.read(MAX_BYTES)
            raise UnreadableError(coded("locked" if locked else "locked_or_old"))
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read_parts(archive)
        except (*DAMAGE, etree.XMLSyntaxError) as error:
            if "depth" in str(error):  # libxml2 has one code for all of its limits.
                cause = "is nested too deeply, past the limit of 256 levels; open it in Word and save it again as .docx"
                raise UnreadableError(cause) from error
            raise UnreadableError(coded("bad_word")) from error


def _read_parts(archive: zipfile.ZipFile) -> Document:
    package = _read_relationships(archive, "")
    main = package.get("officeDocument", "word/document.xml")
    body = _parse(archive, main)
    if _name(body) != "document":
        raise UnreadableError(coded("not_word"))
    related = _read_relationships(archive, main)
    notes = [related.get(kind, f"word/{kind}.xml") for kind in ("footnotes", "endnotes")]
    walk = _TextCollector()
    walk.story(body)
    missing = None if body.find(".//{*}altChunk") is None else coded("embedded_parts")
    del body  # One part at a time is in memory.
    for name in filter(archive.namelist().__contains__, notes):
        walk.story(_parse(archive, name))
    if not walk.paragraphs and (missing or "image" in related):
        raise UnreadableError(missing or coded("only_pictures"))
    core = package.get("core-properties", "docProps/core.xml")
    title = _parse(archive, core).findtext("{*}title", "") if core in archive.namelist() else ""
    return partly_read("\n\n".join(walk.paragraphs), title.strip() or None, missing)


def _read_relationships(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that a part refers to, by kind. Word for the web does not use the usual names."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.namelist():
        return {}
    targets = {link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in _parse(archive, listing)}
    return {kind: posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for kind, target in targets.items()}


def _parse(archive: zipfile.ZipFile, name: str) -> Element:
    # zipfile never unpacks more than the size stated here.
    entry = archive.getinfo(name)
    if entry.file_size > MAX_BYTES:
        raise UnreadableError(coded("large_unpacked", limit=MAX_BYTES >> 20))
    if entry.file_size > max(HARMLESS_BYTES, MAX_EXPANSION * entry.compress_size):
        raise UnreadableError(f"unpacks to over {MAX_EXPANSION} times its size, which is the limit; save it as .txt")
    if entry.flag_bits & 1:
        raise UnreadableError(coded("locked"))
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    with archive.open(entry) as part:
        markup = part.read(entry.file_size)
    if markup.count(b"<") - markup.count(b"</") + markup.count(b"=") > MAX_VALUES:
        raise UnreadableError(f"{too_many('XML elements and attributes')}; save it as .txt")
    root = etree.fromstring(markup, parser)
    if next(root.iter(etree.Entity), None) is not None:
        raise UnreadableError("uses XML entities, which Word never writes; open it in Word and save it again")
    return root


class _TextCollector(Struct):
    """Gathers paragraphs in reading order. Tables and content controls need no rule: they just hold paragraphs."""

    paragraphs: list[str] = []
    runs: list[str] = []
    boxes: list[Element] = []
    in_code: list[bool] = []
    """For each open field, whether this is still its code, or that of one around it, and not yet a result."""

    def story(self, root: Element) -> None:
        self._children(root)
        self._end_paragraph()

    def _children(self, parent: Element) -> None:
        for child in parent:
            self._visit(child)

    def _visit(self, element: Element) -> None:
        name = _name(element)
        if name == "t" or name in CHARACTERS:
            if not (self.in_code and self.in_code[-1]):
                self.runs.append(CHARACTERS.get(name, element.text or ""))
        elif name == "fldChar":
            self._field(_attribute(element, "fldCharType"))
        elif name == "txbxContent":
            self.boxes.append(element)
        elif name == "AlternateContent":
            # Each child is the same content for another version of Word.
            self._children(next((each for each in element if each.find(".//{*}t") is not None), element))
        elif name not in NOT_TEXT and not _is_hidden(element, name):
            self._children(element)
            # Deleting a paragraph's mark joins it to the next.
            if name == "tc" or (name == "p" and not _has(element, "pPr/rPr/del", "pPr/rPr/moveFrom")):
                self._end_paragraph()

    def _field(self, mark: str | None) -> None:
        if mark == "begin":
            self.in_code.append(True)
        elif self.in_code:
            self.in_code[-1:] = [any(self.in_code[-2:-1])] if mark == "separate" else []

    def _end_paragraph(self) -> None:
        text = "".join(self.runs)
        if text.strip():
            self.paragraphs.append(text)
        # A field left open must not hide the rest of the document.
        boxes, self.runs, self.boxes, self.in_code = self.boxes, [], [], []
        for box in boxes:
            self.story(box)


def _is_hidden(element: Element, name: str) -> bool:
    """Return whether Word leaves it off the page."""
    if name == "r":
        return _has(element, "rPr/vanish") and not _has(element, "fldChar")
    if name == "tr":
        return _has(element, "trPr/del")
    if name == "tc":
        merges = [*element.iterfind("{*}tcPr/{*}vMerge"), *element.iterfind("{*}tcPr/{*}hMerge")]
        return _has(element, "tcPr/cellDel") or any(_attribute(merge, "val") != "restart" for merge in merges)
    if name == "sdt":
        return _has(element, "sdtPr/showingPlcHdr")
    return name in ("footnote", "endnote") and _attribute(element, "type") not in (None, "normal")


def _has(element: Element, *paths: str) -> bool:
    found = (element.find("{*}" + path.replace("/", "/{*}")) for path in paths)
    return any(each is not None and _attribute(each, "val") not in OFF for each in found)


def _name(element: Element) -> str:
    """Without its namespace, which differs between the strict and transitional formats."""
    return element.tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str | None:
    return element.get(element.tag.removesuffix(_name(element)) + name)
