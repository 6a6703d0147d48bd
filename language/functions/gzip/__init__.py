"""A gzip compressor that makes the same choices as Go's at its default level, and so gives the same bytes.

zlib's output would decompress to the same text, but `base64gzip` feeds user data, where any change replaces a server.
"""
