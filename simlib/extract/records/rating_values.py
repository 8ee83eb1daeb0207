"""Parses the rating in one DOM node: a number, a label, stars, a class or a width."""

import re
from itertools import islice

from simlib.extract.records.dom import Dom, Node
from simlib.extract.records.hints import DETAIL, RATING, hints_near, node_hints

NUMBER = r"(\d{1,3}(?:[.,]\d\d?)?)"
OUT_OF = re.compile(
    rf"(?<![\d/.,]){NUMBER}\s*(?:stars?\s*)?(?:/|out of|of|von|sur|van(?: de)?|de|su|из)\s*"
    r"(5|6|10|20|100)(?:[.,]0)?(?![\d/])",
    re.IGNORECASE,
)
IN_STARS = re.compile(
    rf"(?<![\d.,]){NUMBER}[\s-]*(?:stars?\b|sterne?n?\b|étoiles?|estrellas?|stell[ae]|sterren|[颗顆]?星(?!期))", re.I
)
LABELLED = re.compile(
    rf"(?:rating|rated|score|bewertung|note|cijfer|[评評打]分)\W{{0,3}}{NUMBER}\W*$|^{NUMBER}\s?分$", re.I
)
BARE = re.compile(rf"\(?{NUMBER}\)?")
MARK, DECIMALS = re.compile(r"\d(?:[.,]\d)?|10(?:[.,]0)?"), re.compile(r"[.,]\d\s*")
GLYPHS = re.compile(r"([★⭐]{1,10})(½?)([☆✩]{0,9})")
IN_CLASS = re.compile(
    r"(?:stars?|rating|rate|rated|score|bubble)[a-z_-]{0,9}?[_-]*(\d{1,3})(?:[_.-](\d))?(?![\da-z])", re.I
)
WIDTH = re.compile(r"(?<![\w-])width\s*:\s*(\d{1,3}(?:\.\d+)?)%")
UNLIT = re.compile(r"empty|\boff\b|-o\b|outline|border|gr[ae]y|inactive|blank|unfilled|\bfar\b|muted|zero")
LIT = re.compile(r"full|fill|\bon\b|active|checked|selected|\bfas\b|\blit\b")
MAX_LABEL = 60  # characters

Value = tuple[float, float | None]
# How plainly each way says that it is a rating.
DECLARED, STATED, DRAWN, GUESSED = 4.0, 3.0, 2.0, 1.0


def parse_number(dom: Dom, text: Node) -> float | None:
    """Return the number from 0 to 10 that a text consists of. Its decimals may be set in a style of their own."""
    pieces = dom.texts[text.start : text.start + 2]
    written = "".join(each.text.strip() for each in pieces if each is text or DECIMALS.fullmatch(each.text))
    return _number(written) if MARK.fullmatch(written) else None


def parse_text(dom: Dom, node: Node) -> tuple[Value, float] | None:
    """Return the rating and scale that a text node gives, with the confidence in them."""
    text = node.text.strip()
    if len(text) > MAX_LABEL // 2 or node.is_date:
        return None
    if found := GLYPHS.fullmatch(text.replace(" ", "").replace("\ufe0f", "")):
        if len(text) == 1 and node.parent and node.parent.parent and len(node.parent.parent.children) >= 5:
            return None
        lit = len(found[1]) + len(found[2]) / 2
        return (lit, float(len(found[0])) if found[3] else None), DRAWN
    if not any(map(str.isdigit, text)):
        return None
    if found := BARE.fullmatch(text):
        following = dom.texts[node.end].text.strip() if node.end < len(dom.texts) else ""
        if following.startswith(("/", "out of")) and (whole := _parse_label(f"{text} {following}")):
            return whole, STATED
        names = " ".join(name for each in islice(node.ancestors(), 2) for name in each.style.names)
        # A score without more may be a count of votes.
        is_rating = re.search("rating|star|grade", names, re.I) or ("score" in names and not text.isdigit())
        if not is_rating or hints_near(node, 1) & DETAIL:
            return None
        return (parse_number(dom, node) or _number(found[1]), None), GUESSED + 0.5
    value = _parse_label(text)
    return (value, STATED) if value else None


def _parse_label(text: str) -> Value | None:
    if (found := OUT_OF.search(text)) and not re.search(r"(?i)helpful|people|found|page", text):
        return _number(found[1]), float(found[2])
    if found := IN_STARS.search(text):
        return _number(found[1]), None
    return (_number(found[1] or found[2]), None) if (found := LABELLED.search(text)) else None


def parse_element(dom: Dom, node: Node) -> tuple[Value, float] | None:
    """Return the rating and scale that an element's attributes or stars give, with the confidence in them."""
    element = node.element
    for attribute in ("aria-label", "title", "alt"):
        if (label := element.get(attribute)) and len(label) <= MAX_LABEL and (value := _parse_label(label)):
            return value, STATED
    if declared := _parse_microdata(node):
        return declared, DECLARED
    is_marked = node_hints(node) & RATING
    for attribute in ("data-rating", *(("data-score", "data-value", "data-rate", "value") if is_marked else ())):
        if found := BARE.fullmatch(element.get(attribute) or ""):
            return (_number(found[1]), None), STATED - 0.5
    if node.end - node.start > 10:
        return None
    names = (element.get("src") or "").rpartition("/")[2] if node.tag == "img" else ""
    if (is_marked or names) and (found := IN_CLASS.search(f"{element.get('class', '')[:200]} {names[:200]}")):
        mark = _number(f"{found[1]}.{found[2] or 0}")
        # 45 is four stars and a half.
        return (mark / 10 if 10 <= mark <= 50 and mark % 5 == 0 else mark, None), DRAWN
    if (found := WIDTH.search(element.get("style") or "")) and hints_near(node, 1) & RATING:
        return (round(float(found[1]) / 20, 1), 5.0), DRAWN
    return (stars, DRAWN + 0.25) if 0 < len(element) <= 10 and (stars := _count_stars(node)) else None


def _parse_microdata(node: Node) -> Value | None:
    if "ating" not in (node.element.get("itemprop") or "") or "aggregate" in (node.element.get("itemprop") or ""):
        return None
    texts = ((each.get("itemprop"), (each.get("content") or each.text or "").strip()) for each in node.element.iter())
    values = {name: _number(found[1]) for name, text in texts if (found := BARE.fullmatch(text))}
    return (values["ratingValue"], values.get("bestRating")) if "ratingValue" in values else None


def _count_stars(node: Node) -> Value | None:
    element = node.element
    if len(element) < 5 and not node_hints(node) & RATING:
        return None
    stars = [
        f"{each.get('class', '')} {each.get('src', '').rpartition('/')[2]} {(each.text or '').strip()}".lower()
        for each in element
    ]
    if not node_hints(node) & RATING or len(stars) not in (5, 10):
        stars = [star for star in stars if re.search(r"star(?!t)|[★☆]", star)]
        if any(IN_CLASS.search(star) for star in stars) or any(each.get("style") or len(each) > 2 for each in element):
            return None
    if not stars or node.end - node.start not in (0, len(stars)) or (len(stars) == 1 and not node.style.is_block):
        return None
    unlit = [star for star in stars if (UNLIT.search(star) or "☆" in star) and "half" not in star]
    if not unlit and any(map(LIT.search, stars)):
        unlit = [star for star in stars if not LIT.search(star) and "half" not in star]
    halves = sum("half" in star for star in stars)
    return len(stars) - len(unlit) - halves / 2, 10.0 if len(stars) > 5 else 5.0


def _number(text: str) -> float:
    return float(text.replace(",", "."))
