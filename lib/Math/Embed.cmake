# cmake -DINPUT=<file> -DOUTPUT=<file> -P Embed.cmake
# Writes the bytes of INPUT as the elements of a C array.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," elements "${digits}")
file(WRITE ${OUTPUT} "${elements}\n")
