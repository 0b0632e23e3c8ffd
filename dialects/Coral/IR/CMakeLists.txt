coral_tablegen(CoralDialectIncGen Coral.td
  CoralDialect.h.inc -gen-dialect-decls  CoralDialect.cpp.inc -gen-dialect-defs
  CoralTypes.h.inc -gen-typedef-decls    CoralTypes.cpp.inc -gen-typedef-defs
  CoralOps.h.inc -gen-op-decls           CoralOps.cpp.inc -gen-op-defs)
coral_tablegen(CoralAttributesIncGen CoralAttributes.td
  CoralAttributes.h.inc -gen-attrdef-decls CoralAttributes.cpp.inc -gen-attrdef-defs)
coral_tablegen(CoralEnumsIncGen CoralDialect.td
  CoralEnums.h.inc -gen-enum-decls       CoralEnums.cpp.inc -gen-enum-defs)
coral_tablegen(CoralInterfacesIncGen CoralInterfaces.td
  CoralInterfaces.h.inc -gen-op-interface-decls
  CoralInterfaces.cpp.inc -gen-op-interface-defs)

coral_add_library(CoralDialect LAYER MLIR
  SOURCES Builders.cpp CoralAttributes.cpp CoralDialect.cpp CoralFolds.cpp CoralOps.cpp
          DebugCalls.cpp
  LINK CoralMathHost
  UPSTREAM MLIRArithDialect MLIRControlFlowDialect MLIRFuncDialect MLIRMathDialect
  DEPENDS CoralAttributesIncGen CoralDialectIncGen CoralEnumsIncGen CoralInterfacesIncGen)
