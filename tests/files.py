"""Builders of Word and PDF files. Each writes `path` and returns it."""

import io
import zipfile
import zlib
from xml.sax.saxutils import escape

from PIL import Image, ImageDraw
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from tests.samples import EN, ZH

ORIGINAL = "Our ferry timetable changes with the tides, so the harbour office prints a fresh one each week."

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def cell(content, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{content}</w:tc>"


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"


def docx_of_xml(path, body, **notes):
    """`body` is the XML inside w:body; `footnote` and `endnote` give the text of one such note."""

    def links(targets):
        each = (f'<Relationship Id="{k}" Type="{RELATIONSHIP}/{k}" Target="{v}"/>' for k, v in targets.items())
        return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(each)}</Relationships>'

    kinds = {"document": "document.main"} | {f"{kind}s": f"{kind}s" for kind in notes}
    types = "".join(f'<Override PartName="/word/{k}.xml" ContentType="{WORD_TYPE}.{v}+xml"/>' for k, v in kinds.items())
    types += '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{PACKAGE}/content-types">{types}</Types>')
        archive.writestr("_rels/.rels", links({"officeDocument": "word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", links({f"{kind}s": f"{kind}s.xml" for kind in notes}))
        archive.writestr("word/document.xml", f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>")
        for kind, text in notes.items():
            note = f'<w:{kind} w:id="1">{paragraph(text)}</w:{kind}>'
            archive.writestr(f"word/{kind}s.xml", f"<w:{kind}s {NAMESPACES}>{note}</w:{kind}s>")
    return path


def docx(path, *paragraphs):
    return docx_of_xml(path, "".join(map(paragraph, paragraphs)))


def docx_with_tracked_changes(path):
    """Reads as EN with the changes accepted."""
    before, inserted, after = EN.partition("because a damp sack")
    deleted = '<w:del w:id="1" w:author="A"><w:r><w:delText>since wet grain</w:delText></w:r></w:del>'
    added = f'<w:ins w:id="2" w:author="A">{run(inserted)}</w:ins>'
    return docx_of_xml(path, f"<w:p>{run(before)}{deleted}{added}{run(after)}</w:p>")


def docx_with_tables(path):
    """EN in a cell merged across three columns, and ZH in a table nested in the next row."""
    merged = cell(paragraph(EN), '<w:gridSpan w:val="3"/>')
    nested = cell(table(cell(paragraph(ZH))) + "<w:p/>") + cell("<w:p/>") * 2
    return docx_of_xml(path, table(merged, nested))


def docx_with_text_box(path):
    """ORIGINAL, and EN in a text box that is stored twice."""
    box = f"<w:txbxContent>{paragraph(EN)}</w:txbxContent>"
    choice = (
        f'<mc:Choice Requires="wps"><w:drawing><wps:wsp><wps:txbx>{box}</wps:txbx></wps:wsp></w:drawing></mc:Choice>'
    )
    fallback = f"<mc:Fallback><w:pict><v:shape><v:textbox>{box}</v:textbox></v:shape></w:pict></mc:Fallback>"
    anchor = f"<w:r><mc:AlternateContent>{choice}{fallback}</mc:AlternateContent></w:r>"
    return docx_of_xml(path, f"<w:p>{run(ORIGINAL[:20])}{anchor}{run(ORIGINAL[20:])}</w:p>")


def docx_with_notes(path):
    """ORIGINAL, with ZH in a footnote and EN in an endnote."""
    marks = '<w:r><w:footnoteReference w:id="1"/></w:r><w:r><w:endnoteReference w:id="1"/></w:r>'
    return docx_of_xml(path, f"<w:p>{run(ORIGINAL)}{marks}</w:p>", footnote=ZH, endnote=EN)


def picture_of(text):
    """For `pdf`: a picture of the text that fills the page."""
    image = Image.new("L", (600, 850), 255)
    ImageDraw.Draw(image).text((20, 40), text)
    return image


def pdf(path, *pages, title=None, password=None):
    """Each page is a list of lines and pictures."""
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(path), pagesize=A4, encrypt=password)
    if title:
        canvas.setTitle(title)
    for page in pages:
        for number, item in enumerate(page):
            if isinstance(item, str):
                canvas.setFont("Helvetica" if item.isascii() else "STSong-Light", 9)
                canvas.drawString(40, 780 - 12 * number, item)
            else:
                canvas.drawImage(ImageReader(item), 0, 0, *A4)
        canvas.showPage()
    canvas.save()
    return path


def pdf_with_wrapped_chinese(path):
    """ZH with a line break after every ten characters."""
    return pdf(path, [ZH[start : start + 10] for start in range(0, len(ZH), 10)])


def pdf_with_broken_words(path):
    """EN with lines that end in "be-" and "morn-"."""
    return pdf(path, EN.replace("because", "be-\ncause").replace("morning", "morn-\ning").splitlines())


def scanned_pdf(path, text=EN):
    return pdf(path, [picture_of(text)])


def partly_scanned_pdf(path):
    """EN on page 1; page 2 is a scan with a page number; page 3 is blank."""
    return pdf(path, [EN], [picture_of(ORIGINAL), "2"], [])


def pdf_with_ligatures(path):
    """EN with U+FB02 in "flour" and U+FB01 in "first"."""
    return pdf_that_extracts_as(path, EN.replace("fl", "\ufb02").replace("fi", "\ufb01"))


def pdf_with_unreadable_fonts(path, shown="(cid:71)(cid:12)(cid:9) (cid:40)(cid:33)(cid:71)"):
    return pdf_that_extracts_as(path, shown)


def pdf_of_glyph_numbers(path):
    """EN in a font with no table from glyphs to characters, numbered as most TrueType fonts are."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/Lost/Encoding/Identity-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType2/BaseFont/Lost/DW 500"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]>>"
    )
    return _one_line_pdf(path, "".join(f"{ord(letter) - 29:04x}" for letter in EN), font)


def pdf_that_extracts_as(path, text):
    """One line in a font that maps its glyphs to any characters at all, up to 90 different ones."""
    codes = {character: f"{code:02x}" for code, character in enumerate(dict.fromkeys(text), 33)}
    pairs = "\n".join(f"<{code}> <{character.encode('utf-16-be').hex()}>" for character, code in codes.items())
    cmap = "begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
    cmap += f"{len(codes)} beginbfchar\n{pairs}\nendbfchar endcmap"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R>>"
    return _one_line_pdf(path, "".join(map(codes.get, text)), font, _stream(cmap))


def pdf_of_spaces(path, megabytes):
    """A page whose content unpacks to this many spaces."""
    packer = zlib.compressobj()
    first = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    packed = first + first[2:] * (megabytes - 1) + packer.flush()
    return _one_page_pdf(path, _stream(packed.hex(), "/Filter[/ASCIIHexDecode/FlateDecode]"), "<<>>")


def _stream(content, settings=""):
    return f"<</Length {len(content)}{settings}>>\nstream\n{content}\nendstream"


def _one_line_pdf(path, glyphs, *font_objects):
    return _one_page_pdf(path, _stream(f"BT /F 7 Tf 20 780 Td <{glyphs}> Tj ET"), *font_objects)


def _one_page_pdf(path, content, *font_objects):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        content,
        *font_objects,
    ]
    out = io.StringIO()
    out.write("%PDF-1.4\n")
    index = "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{out.tell():010} 00000 n \n"
        out.write(f"{number} 0 obj\n{body}\nendobj\n")
    size = len(objects) + 1
    out.write(f"xref\n0 {size}\n{index}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{out.tell()}\n%%EOF\n")
    path.write_bytes(out.getvalue().encode("ascii"))
    return path
