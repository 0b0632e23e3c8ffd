coral_add_library(CoralBinary LAYER Std
  SOURCES AMDChip.cpp Assembler.cpp Bundle.cpp CodeObject.cpp CubinReader.cpp CubinWriter.cpp
          Disassembler.cpp ELF.cpp ELFWriter.cpp LineTable.cpp Note.cpp PTXNote.cpp
          Reflection.cpp
  LINK CoralISA CoralSupport)

# Apart, because it needs the decompressors.
coral_add_library(CoralFatBinary LAYER Std SOURCES FatBinary.cpp LINK CoralSupport lz4 zstd)
