coral_add_library(CoralISA LAYER Std
  SOURCES Chips.cpp CycleModel.cpp Encoding.cpp Half.cpp Latencies.cpp Parser.cpp Printer.cpp
          Properties.cpp SpecialRegisters.cpp Table.cpp TableBuilder.cpp TableControl.cpp
          TableFloat.cpp TableMemory.cpp Timing.cpp MemoryModel.cpp)
