"""What the generator builds expressions from. `<kind>` is a hole, and two spaces separate entries."""


def _entries(text):
    return [entry for line in text.splitlines() for entry in line.strip().split("  ") if entry]


def _table(**texts):
    return {kind: _entries(text) for kind, text in texts.items()}


TYPES = _table(
    string="string",
    number="number",
    bool="bool",
    strings="list(string)  list(string)  tuple([string, string])  list(any)",
    numbers="list(number)  tuple([number, number])  set(number)",
    set="set(string)  set(string)  set(any)",
    map="map(string)  map(number)  map(any)  object({ a = string, b = string })",
    object="""
        object({ a = string, b = number })
        object({ a = any, b = optional(number, 7), c = optional(list(string)) })
    """,
    objects="""
        list(object({ a = string, b = number }))  set(object({ a = string, b = optional(number, 1) }))
        list(object({ a = any }))  list(map(string))  list(any)
    """,
    nested="list(list(string))  map(list(any))  set(list(number))  list(set(any))  map(map(any))  list(any)",
)

ATOMS = _table(
    string=r"""
        ""  "a"  "b"  "c"  "a"  "abc"  "Hello World"  "a,b,c"  " pad "  "x-1"  "1"  "0"  "-2.50"  "1e3"  "007"  "true"
        "false"  "é"  "e\u0301"  "\u0301"  "ß"  "İ"  "日本語"
        "👩‍👩‍👧"  "a\nb\n"  "\t\r\n"  "<&>"  "q\"\\"  "$${x}"  "a/b/../c.txt"
        "null"  "a b+c%"  "\u0001\u007f"  "\u2028"  "~"  "2001-02-03"  "a: b"  "aXbXc"  "ǆ"
    """,
    number="""
        0  1  2  3  0  1  2  5  10  -1  -7  0.5
        0.1  0.2  1.1  2.5  -2.5  3.14159  100  255  1e3  1e-7  1e21  12345678901
        9223372036854775808  123456789.125  0.000123456789  1e160  (1 / 3)
    """,
    bool="true  false",
    strings="""[]  ["a"]  ["a", "b"]  ["b", "a", "b"]  ["", "c", null]  tolist(["x", "1"])  split(",", "c,b,a")""",
    numbers="[]  [1]  [3, 1, 2]  [0.5, -1, 10]  tolist([2, 2])  range(3)  toset([10, 9])",
    set="""toset([])  toset(["a"])  toset(["b", "a"])  toset(["b", "c", "B"])  toset([1, 2])""",
    map="""{}  { a = "x" }  { a = "1", b = "2" }  { b = 1, c = 2 }  tomap({ a = "y", c = "z" })  tomap({ b = 1 })""",
    object="""{ a = "p", b = 1 }  { a = "q", b = 20, c = ["z"] }  { a = null, b = 3 }  { a = 4, b = "5" }""",
    objects="""
        []  [{ a = "p", b = 10 }, { a = "o", b = 9 }]
        tolist([{ a = "p", b = 1 }])  toset([{ a = "z", b = 2 }])
    """,
    nested="""
        [[]]  [["a"], []]  [[1, 2], [3]]
        { a = [1], b = ["x", "y"] }  [[], [[true]]]  { a = { b = 1 }, c = {} }
    """,
    shape='1  1  1  1  1  2  "a"  "1"  true  null  []  {}  tostring(null)  local.unknown  sensitive(1)',
    type="any  any  any  string  string  number  bool",
    small='0  0  1  1  2  3  -1  1.5  "1"  sensitive(1)  convert(local.unknown, number)',
    key='"a"  "a"  "b"  "c"  sensitive("a")  convert(local.unknown, string)',
    template='"$${a}"  "<$${a}!"  "%%{ for v in a }$${v}%%{ endfor }"  "$${upper(a)}"  "$${b}"',
    separator='","  ""  "-"  " "  "X"  "b"',
    pattern=r'''"a"  "[a-z]+"  "(a)|(b)"  "(?P<w>\\w)(?P<r>.*)"  "^$"  "\\d*"  "."  "(?i)h(.)"  "\\b"''',
    replaced=r'''"a"  ""  "/[a-c]/"  "/(.)(.)/"  "/x*/"  "/"''',
    replacement='"_"  ""  "$1"  "$2$1"  "$${1}x"',
    stringformat='"%s"  "%q"  "%v"  "%#v"  "%5s|"  "%-5s|"  "%.2s"  "%[1]s%[1]s"  "%t"  "%d"  "%08s"',
    numberformat="""
        "%d"  "%03d"  "%+d"  "%x"  "%#X"  "%b"  "%o"  "%f"
        "%.2f"  "%08.3f"  "%e"  "%.0e"  "%g"  "%.3G"  "%v"  "%s"  "% d"
        "%-6d|"  "%.0f"  "%6v"
    """,
    cidr='"10.0.0.0/16"  "192.168.1.77/24"  "fd00::/56"  "0.0.0.0/0"  "10.1.2.3/32"',
    time='"2024-02-29T23:59:59Z"  "2001-01-01T00:00:00+05:30"  "1999-12-31T12:00:00.5-08:00"',
    duration='"1h"  "-90m"  "1.5s"  "8760h"',
    layout='''"YYYY-MM-DD"  "EEE, D MMM YY hh:mm:ss ZZZ"  "H AA 'at' Z"''',
)

# Nested values and types of no particular kind, for conversion and unification to work on.
SHAPES = _table(
    shape="""
        [<shape>]  [<shape>, <shape>]  [<shape>, <shape>]  { a = <shape> }  { a = <shape>, b = <shape> }
        { b = <shape> }  tolist([<shape>])  toset([<shape>, <shape>])  tomap({ a = <shape> })
    """,
    type="""
        list(<type>)  list(<type>)  set(<type>)  map(<type>)  map(<type>)  tuple([<type>, <type>])
        object({ a = <type> })  object({ a = optional(<type>), b = optional(<type>) })
        object({ a = optional(<type>), b = optional(string, "d") })
    """,
)

GENERAL_FORMS = _entries("""
    <bool> ? <same> : <same>  <bool> ? <same> : <same>  <bool> ? <same> : <same>  <bool> ? <same> : null
    <bool> ? <any> : <same>  try(<same>, <same>)  try(<any>.a, <same>)  coalesce(<same>, <same>)  sensitive(<same>)
    nonsensitive(<same>)  convert(<same>, TYPE)  convert(<any>, TYPE)  [<same>, <same>][<small>]  { a = <same> }.a
    { a = <same>, b = <same> }[<key>]  tolist([<same>, <same>])[<small>]  tomap({ a = <same>, b = <same> })[<key>]
    lookup({ a = <same> }, <key>, <same>)  element([<same>, <same>], <small>)  one([<same>])  one(<same>[*])
    jsondecode(jsonencode(<same>))  yamldecode(yamlencode(<same>))  "${<same>}"  ephemeralasnull(<same>)
""")

FORMS = _table(
    string="""
        "${<string>}-${<any>}"  "p-${<string>}"  "n${<number>}${<bool>}"  " ${~ <string> ~} !"  "${<string>}${<string>}"
        "%{ if <bool> }y${<string>}%{ else }n%{ endif }"  "%{ if <bool> ~} ${<number>}%{ endif }"
        "%{ for s in <strings> }${s},%{ endfor }"  "%{ for k, x in <map> }${k}=${<any>} %{~ endfor }."
        tostring(<any>)  tostring(<number>)  upper(<string>)  lower(<string>)  title(<string>)  trimspace(<string>)
        chomp(<string>)  strrev(<string>)  trim(<string>, <string>)  trimprefix(<string>, <string>)
        trimsuffix(<string>, <string>)  substr(<string>, <small>, <small>)  indent(<small>, <string>)
        replace(<string>, <replaced>, <replacement>)  regex(<pattern>, <string>)  join(<separator>, <strings>)
        join(<separator>, <set>, <numbers>)  format(<stringformat>, <any>)  format(<stringformat>, <string>)
        format(<numberformat>, <number>)  format(<numberformat>, <number>)  format("p-%s-%v", <strings>...)
        jsonencode(<any>)  yamlencode(<any>)  base64encode(<string>)  base64decode(base64encode(<string>))
        urlencode(<string>)  md5(<string>)  base64sha256(<string>)  uuidv5("dns", <string>)  base64gzip(<string>)
        textencodebase64(<string>, "UTF-16LE")  basename(<string>)  dirname(<string>)  <strings>[<small>]  <map>[<key>]
        <map>.a  <object>.a  <objects>[0].a  lookup(<map>, <key>, <string>)  lookup(<map>, <key>)  one(<set>)
        element(<strings>, <small>)  coalesce(<strings>...)  cidrsubnet(<cidr>, <small>, <small>)
        cidrhost(<cidr>, <number>)  cidrnetmask(<cidr>)  timeadd(<time>, <duration>)  formatdate(<layout>, <time>)
        sha1(<string>)  sha512(<string>)  base64sha512(<string>)  textdecodebase64(base64encode(<string>), "UTF-8")
        [for s in [<template>] : templatestring(s, { a = <any> })][0]
    """,
    number="""
        <number> + <number>  <number> - <number>  <number> * <number>  <number> / <number>  <number> % <number>
        <number> + <number> * <number>  <number> - <number> / <number>  -<number>  abs(<number>)  ceil(<number>)
        floor(<number>)  signum(<number>)  min(<number>, <number>)  max(<numbers>...)  sum(<numbers>)
        pow(<number>, <small>)  log(<number>, <number>)  parseint(<string>, 16)  tonumber(<string>)  tonumber(<any>)
        length(<any>)  length(<strings>)  length(<set>)  length(<string>)  index(<strings>, <string>)
        <numbers>[<small>]  <object>.b  <object>["b"]  timecmp(<time>, <time>)
    """,
    bool="""
        <bool> && <bool>  <bool> || <bool>  <bool> && <bool> || <bool>  !<bool>  <any> == <any>  <any> != null
        <string> == <string>  <number> == <number>  <strings> == <strings>  <set> != <set>  <map> == <map>
        <object> == <object>  <number> < <number>  <number> <= <number>  <number> > <number>  <number> >= <number>
        can(<any>)  tobool(<any>)  contains(<strings>, <string>)  contains(<set>, <any>)  issensitive(<any>)
        startswith(<string>, <string>)  endswith(<string>, <string>)  strcontains(<string>, <string>)
        alltrue([<bool>, <bool>])  anytrue([for n in <numbers> : <bool>])  length(<strings>) > 0
    """,
    strings="""
        [<string>, <string>]  [<string>, <any>]  [<string>]  tolist([<string>, <any>])  tolist(<set>)  tolist(<strings>)
        [for s in <strings> : <string>]  [for s in <set> : <string> if <bool>]  [for k, x in <map> : "${k}${x}"]
        [for i, s in <strings> : s if i != <small>]  [for o in <objects> : o.a]  <objects>[*].a  <objects>.*.a
        <object>[*].a  <string>[*]  <set>[*]  split(<separator>, <string>)  concat(<strings>, <strings>)
        concat(<strings>, <numbers>)  compact(<strings>)  distinct(<strings>)  sort(<strings>)  reverse(<strings>)
        reverse(<set>)  slice(<strings>, <small>, <small>)  flatten(<nested>)  flatten([<any>, <any>])  keys(<map>)
        values(<map>)  coalescelist(<strings>, <strings>)  formatlist("%s-%v", <strings>, <any>)
        regexall(<pattern>, <string>)  matchkeys(<strings>, <strings>, <strings>)  cidrsubnets(<cidr>, <small>, 4)
    """,
    numbers="""
        [<number>, <number>]  tolist([<number>, <number>])  toset([<number>, <number>, <number>])  <objects>[*].b
        [for n in <numbers> : <number>]  [for n in <numbers> : n if <bool>]  range(<small>)  range(<small>, 4, <small>)
        distinct(<numbers>)  concat(<numbers>, <numbers>)  [for i, x in <any> : i]
    """,
    set="""
        toset(<strings>)  toset([<string>, <string>])  toset([<any>, <any>])  setunion(<set>, <set>)
        setunion(<strings>, <numbers>)  setintersection(<set>, <strings>)  setsubtract(<set>, <set>)
    """,
    map="""
        { a = <string>, b = <string> }  { (<string>) = <any>, b = <number> }  { "k${<any>}" = <string> }  tomap(<map>)
        tomap({ a = <any>, b = <any> })  tomap(<object>)  { for s in <strings> : s => <any> }
        { for k, x in <map> : k => <string> if <bool> }  { for s in <set> : <string> => s }  merge(<map>, <map>)
        merge(<map>, <object>, null)  merge(<objects>...)  zipmap(<strings>, <strings>)  zipmap(["a", <key>], <numbers>)
    """,
    object="""
        { a = <string>, b = <number> }  { a = <any>, b = <number>, c = <strings> }  merge(<object>, <map>)
        <objects>[<small>]  one(<objects>)
    """,
    objects="""
        [<object>, <object>]  tolist([<object>, <object>])  toset([<object>, <object>])  toset(<objects>)  <object>[*]
        [for s in <strings> : { a = s, b = <number> }]  [for o in <objects> : <object> if <bool>]  distinct(<objects>)
        concat(<objects>, <objects>)  flatten([<objects>, <object>])  csvdecode("a,b\\n${<string>},2")
    """,
    nested="""
        [<strings>, <numbers>]  tolist([<strings>, <strings>])  toset([<numbers>, <numbers>])  toset([<map>, <map>])
        tomap({ a = <strings>, b = <set> })  { a = <map>, b = <object> }  tolist([<nested>, <nested>])  <nested>[*][0]
        { for s in <strings> : <string> => <any>... }  setproduct(<strings>, <numbers>)  setproduct(<set>, <set>)
        chunklist(<strings>, <small>)  transpose({ a = <strings>, b = <strings> })  [for x in <nested> : x[*]]
        convert(<shape>, <type>)  convert(<shape>, <type>)  convert(<shape>, <type>)  convert(<shape>, <type>)  <shape>
        <bool> ? <shape> : <shape>  (true ? <shape> : <shape>)  (false ? <shape> : <shape>)  tolist(<shape>)
        tomap(<shape>)  toset(<shape>)  coalesce(<shape>, <shape>)  concat(<shape>, <shape>)  (<shape> == <shape>)
        merge(<shape>, <shape>)  flatten(<shape>)  <shape>[*].a  lookup(<shape>, <key>, <shape>)
    """,
)
