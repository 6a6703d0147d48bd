"""Go takes long names and any capitals in `\\p{...}`, where RE2 takes only Unicode's short spelling."""

from __future__ import annotations

import re

_LONG_NAMES = """
    C:other Cc:control Cc:cntrl Cf:format Co:privateuse Cs:surrogate
    L:letter Ll:lowercaseletter Lm:modifierletter Lo:otherletter Lt:titlecaseletter Lu:uppercaseletter
    M:mark M:combiningmark Mc:spacingmark Me:enclosingmark Mn:nonspacingmark
    N:number Nd:decimalnumber Nd:digit Nl:letternumber No:othernumber
    P:punctuation P:punct Pc:connectorpunctuation Pd:dashpunctuation Pe:closepunctuation Pf:finalpunctuation
    Pi:initialpunctuation Po:otherpunctuation Ps:openpunctuation
    S:symbol Sc:currencysymbol Sk:modifiersymbol Sm:mathsymbol So:othersymbol
    Z:separator Zl:lineseparator Zp:paragraphseparator Zs:spaceseparator
"""
_SHORT_NAMES = dict(pair.split(":")[::-1] for pair in _LONG_NAMES.split())
_TOKEN = r"\\([pP])(?:\{(\^?)([\w -]+)\}|(\w))|\\Q.*?(?:\\E|$)|\\.|\[:\^?\w+:\]|\[\^?\]?|\]"


def with_short_classes(pattern: str) -> str:
    if "\\p" not in pattern.lower():
        return pattern
    in_brackets = False

    def respelled(token: re.Match[str]) -> str:
        nonlocal in_brackets
        if not token[1]:
            if token[0][0] != "\\" and token[0][:2] != "[:":
                in_brackets = token[0] != "]" and not (in_brackets and token[0][-1] == "]")
            return token[0]
        name = token[3] or token[4]
        caret = "^" * ((token[1] == "P") != bool(token[2]))
        plain = re.sub("[ _-]", "", name).lower()
        if plain == "ascii":
            return f"[:{caret}ascii:]" if in_brackets else f"[[:{caret}ascii:]]"
        return f"\\p{{{caret}{_SHORT_NAMES.get(plain) or name.title()}}}"

    return re.sub(_TOKEN, respelled, pattern, flags=re.DOTALL)
