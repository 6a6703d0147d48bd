a=1 # x
long=2 # y  