coral_add_library(CoralISA LAYER Std
  SOURCES Chips.cpp CycleModel.cpp Encoding.cpp Half.cpp Parser.cpp Printer.cpp Properties.cpp
          SpecialRegisters.cpp Table.cpp TableBuilder.cpp Timing.cpp)
