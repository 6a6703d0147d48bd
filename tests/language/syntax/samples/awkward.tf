   # leading
resource terraform_data /* between */ bare{
input="${var.a}"
  stripped = "${~ var.a ~}"
  twice = "${"${var.a}"}"
  lines = "${
    var.a
  }"
  split = "${var.a ?
    1 : 2}"
  wrapped = "${(var.a ?
    1 : 2)}"
  listed = "${[
    1, # one
  ]}"
  commented = "${ /* why */ var.a }"
  in_list = ["${var.a}", "x-${ var.a }${var.b}%{ if true }y%{ else ~}n%{~ endif }"]
  object = "${{a=1}}"
  nested = "a${{a=1}.a}b${{a={}}}"
  plain = "$${var.a} %%{x} $ % \" \\"
}
block "\u00e9" "a\tb" {}
block    {   }
one_line {a=1}
variable "a" {
  type="string"
  nested { type = "${list}" }
}
variable "b" { type = "list" }
variable "c" { type = "map" }
variable "d" { type = set }
variable "e" { type = "${var.x}" }
output "o" { type = list }
locals {
a=1+2*-3 # first
größe= ! true&&( 1>=2||3!=4 )    // second
名前=local.a>0?-1:-2 /* third */
d=local.a -1
e=[ -1,- 2,
-3,
4
-5 ]
f=max( [1,2] ... )
g=[for k,v in{a=1}:k if v>0]
h={for s in["a"]:s=>-s...}
i=local.g [ 0 ] . a . 0
j=local.g[ * ].id
k=local.g.*.id
l={"a":1,(local.c)=2}
m=merge({
a=1
},
{b=2},
)
n=provider :: terraform :: encode_expr ( 1 )
o=[for x in(local.a):x if(x)]
p=[for x in [1]: [x] if !x]
q=[for k, in in in: in(in[0])]
r=[for x in y:-x]
emoji="👩‍👩‍👧" # wide
s="é" # narrow
script=<<EOT
   keep   this=that
 ${ local.x } ${{
a=1
}.a} %{ for x in [1] ~}
%{ endfor }
EOT
indented   =   <<-EOT
        a
      EOT
call=jsondecode(<<A
{}
A
)
u=[[{
a=1
}],[
2
]]
   /* block
        comment */
v=/* inline */4
w = { # opens
  x = 1 # one
  longer = { y = 2 } # two
} # closes
x = a . /* c */ b
y = 1 - -1 - (-1) % -1
z = f(-1)[-1]["a"] [0]
}



# last
