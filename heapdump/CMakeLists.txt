# The writing side depends on no other library, because the VM links it.
add_library(heapdump STATIC format.c gzip_sink.c writer.c)
target_link_libraries(heapdump PUBLIC common ${CMAKE_DL_LIBS})

pkg_check_modules(UNPACKERS REQUIRED IMPORTED_TARGET libdeflate libzip zlib)
add_library(heapdump_reader STATIC gunzip.c input.c reader.c)
target_link_libraries(heapdump_reader PUBLIC heapdump PkgConfig::UNPACKERS Threads::Threads)
