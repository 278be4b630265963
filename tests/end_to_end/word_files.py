"""Makes small Word files from XML, and reads their parts."""

import io
import zipfile

from lxml import etree

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": f"{OFFICE}/wordprocessingml/2006/main",
    "wp": f"{OFFICE}/drawingml/2006/wordprocessingDrawing",
    "c": f"{OFFICE}/drawingml/2006/chart",
    "m": f"{OFFICE}/officeDocument/2006/math",
    "mc": f"{OFFICE}/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
}


def part(root, content):
    declarations = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\r\n<w:{root} {declarations}>{content}</w:{root}>'
    )


def relationships(targets):
    entries = "".join(
        f'<Relationship Id="{kind}" Type="{OFFICE}/officeDocument/2006/relationships/{kind}" '
        f'Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{entries}</Relationships>'


def members(body, **parts):
    """The keys of `parts` are kinds of relationship."""
    word = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = {"document": "document.main"} | {kind: kind for kind in parts}
    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{word}.{kind}+xml"/>'
        for name, kind in types.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types">'
        '<Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": relationships({"officeDocument": "word/document.xml"}),
        "word/document.xml": part("document", f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": relationships({kind: f"{kind}.xml" for kind in parts}),
    } | {f"word/{kind}.xml": xml for kind, xml in parts.items()}


def pack(contents, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def word_file(body, **parts):
    return pack(members(body, **parts))


def select(file, path, name="document"):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        root = etree.fromstring(archive.read(f"word/{name}.xml"))
    return root.xpath(path, namespaces=NAMESPACES)


def paragraph(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def run(content, properties=""):
    """`content` is text, unless it begins with a tag."""
    if not content.startswith("<"):
        content = f'<w:t xml:space="preserve">{content}</w:t>'
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{content}</w:r>"


def field_mark(kind):
    return run(f'<w:fldChar w:fldCharType="{kind}"/>')


def field_start(instruction):
    code = run(f'<w:instrText xml:space="preserve">{instruction}</w:instrText>')
    return field_mark("begin") + code + field_mark("separate")


def field(instruction, result):
    return field_start(instruction) + result + field_mark("end")
