"""Text in other character sets, which go by their IANA names."""

from __future__ import annotations

from language.functions.catalog import builtin
from language.functions.encodings import from_base64, to_base64
from language.functions.framework import ArgumentError
from language.values.types import STRING

# Python's codec, and the registered names for it. Python's own aliases would let in names that Terraform refuses.
_NAMES = {
    "utf-8": "utf-8 csutf8",
    "utf-16": "utf-16 csutf16",
    "utf-16-be": "utf-16be csutf16be",
    "utf-16-le": "utf-16le csutf16le",
    "ascii": "us-ascii us csascii iso-ir-6 ansi_x3.4-1968 ansi_x3.4-1986 iso_646.irv:1991 iso646-us ibm367 cp367",
    "iso8859-1": "iso-8859-1 iso_8859-1 iso_8859-1:1987 iso-ir-100 latin1 l1 csisolatin1 ibm819 cp819",
    "iso8859-2": "iso-8859-2 iso_8859-2 iso_8859-2:1987 iso-ir-101 latin2 l2 csisolatin2",
    "iso8859-3": "iso-8859-3 iso_8859-3 iso_8859-3:1988 iso-ir-109 latin3 l3 csisolatin3",
    "iso8859-4": "iso-8859-4 iso_8859-4 iso_8859-4:1988 iso-ir-110 latin4 l4 csisolatin4",
    "iso8859-5": "iso-8859-5 iso_8859-5 iso_8859-5:1988 iso-ir-144 cyrillic csisolatincyrillic",
    "iso8859-6": "iso-8859-6 iso_8859-6 iso_8859-6:1987 iso-ir-127 arabic csisolatinarabic ecma-114 asmo-708 "
    "iso-8859-6-e iso_8859-6-e csiso88596e iso-8859-6-i iso_8859-6-i csiso88596i",
    "iso8859-7": "iso-8859-7 iso_8859-7 iso_8859-7:1987 iso-ir-126 greek greek8 csisolatingreek elot_928 ecma-118",
    "iso8859-8": "iso-8859-8 iso_8859-8 iso_8859-8:1988 iso-ir-138 hebrew csisolatinhebrew "
    "iso-8859-8-e iso_8859-8-e csiso88598e iso-8859-8-i iso_8859-8-i csiso88598i",
    "iso8859-9": "iso-8859-9 iso_8859-9 iso_8859-9:1989 iso-ir-148 latin5 l5 csisolatin5",
    "iso8859-10": "iso-8859-10 iso_8859-10:1992 iso-ir-157 latin6 l6 csisolatin6",
    "iso8859-13": "iso-8859-13 csiso885913",
    "iso8859-14": "iso-8859-14 iso_8859-14 iso_8859-14:1998 iso-ir-199 latin8 l8 iso-celtic csiso885914",
    "iso8859-15": "iso-8859-15 iso_8859-15 latin-9 csiso885915",
    "iso8859-16": "iso-8859-16 iso_8859-16 iso_8859-16:2001 iso-ir-226 latin10 l10 csiso885916",
    **{f"cp{page}": f"windows-{page} cswindows{page}" for page in (874, *range(1250, 1259))},
    "cp037": "ibm037 cp037 csibm037 ebcdic-cp-us ebcdic-cp-ca ebcdic-cp-wt ebcdic-cp-nl",
    "cp437": "ibm437 cp437 437 cspc8codepage437",
    "cp850": "ibm850 cp850 850 cspc850multilingual",
    "cp852": "ibm852 cp852 852 cspcp852",
    "cp858": "ibm00858 cp00858 ccsid00858 csibm00858 pc-multilingual-850+euro",
    "cp862": "ibm862 cp862 862 cspc862latinhebrew",
    **{f"cp{page}": f"ibm{page} cp{page} {page} csibm{page}" for page in (855, 860, 863, 865, 866)},
    "cp1140": "ibm01140 cp01140 ccsid01140 csibm01140 ebcdic-us-37+euro",
    "koi8-r": "koi8-r cskoi8r",
    "koi8-u": "koi8-u cskoi8u",
    "mac-roman": "macintosh mac csmacintosh",
    "cp932": "shift_jis ms_kanji csshiftjis",
    "euc-jp": "euc-jp cseucpkdfmtjapanese extended_unix_code_packed_format_for_japanese",
    "iso2022-jp": "iso-2022-jp csiso2022jp",
    "cp949": "euc-kr cseuckr",
    "gbk": "gbk cp936 ms936 windows-936 csgbk",
    "gb18030": "gb18030 csgb18030",
    "big5hkscs": "big5 csbig5",
}
_CODECS = {name: codec for codec, names in _NAMES.items() for name in names.split()}


def _is_undefined(codec: str, text: str) -> bool:
    """Python fills the gap from 0x80 to 0x9F in these with control characters, and Terraform doesn't."""
    has_gap = codec.startswith("iso8859") and codec not in ("iso8859-1", "iso8859-9")
    return has_gap and any("\x80" <= character <= "\x9f" for character in text)


def _codec(name: str) -> str:
    codec = _CODECS.get(name.strip().lower())
    if not codec:
        raise ArgumentError(1, f'"{name}" is not the IANA name of a supported encoding, such as "UTF-16LE"')
    return codec


@builtin(STRING, STRING, returns=STRING)
def textencodebase64(text: str, encoding: str) -> str:
    codec = _codec(encoding)
    if codec == "utf-16":
        # Python would use this machine's byte order.
        text, codec = "\ufeff" + text, "utf-16-be"
    try:
        return to_base64(text.encode(codec))
    except UnicodeEncodeError:
        raise ArgumentError(0, f"it has characters that {encoding} lacks") from None


@builtin(STRING, STRING, returns=STRING)
def textdecodebase64(encoded: str, encoding: str) -> str:
    codec, data = _codec(encoding), from_base64(encoded)
    if codec == "utf-16" and data[:2] not in (b"\xff\xfe", b"\xfe\xff"):
        codec = "utf-16-be"
    text = data.decode(codec, errors="replace")
    if "\ufffd" in text or _is_undefined(codec, text):
        raise ArgumentError(0, f"what it decodes to is not text in {encoding}")
    return text
