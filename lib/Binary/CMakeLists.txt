coral_add_library(CoralBinary LAYER Std
  SOURCES AMDChip.cpp Assembler.cpp CodeObject.cpp CubinReader.cpp CubinWriter.cpp
          Disassembler.cpp ELF.cpp ELFWriter.cpp LineTable.cpp Note.cpp Reflection.cpp
  LINK CoralISA)
