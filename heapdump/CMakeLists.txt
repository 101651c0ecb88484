# The writing side depends on no other library, because the VM links it.
add_library(heapdump STATIC format.c gzip_sink.c writer.c)
target_link_libraries(heapdump PUBLIC common ${CMAKE_DL_LIBS})
