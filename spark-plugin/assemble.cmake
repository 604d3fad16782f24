# Adds to Maven's jar all that it needs on a machine with nothing installed: the kernel library, the libraries that
# this links other than those of C and C++, and the Python that takes snapshots.
file(GET_RUNTIME_DEPENDENCIES MODULES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
file(REMOVE_RECURSE contents)
file(MAKE_DIRECTORY contents/native)
foreach(library ${LIBRARY} ${libraries})
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} contents/native/${name})
  file(APPEND contents/native/index "${name}\n")
endforeach()
file(COPY ${PACKAGE} DESTINATION contents/python FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)

file(COPY_FILE ${CLASSES} draft.jar)
execute_process(COMMAND ${JAR_TOOL} --update --file draft.jar -C contents . COMMAND_ERROR_IS_FATAL ANY)
file(RENAME draft.jar ${OUTPUT})
file(REMOVE_RECURSE contents)
