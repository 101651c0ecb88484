# Run by CPack on the installed files, before it packs them.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}/usr)

# debian/postinst makes them for the machine's own JDKs.
file(GLOB archives ${prefix}/lib/cjvm/*.archive)
file(REMOVE ${archives})

file(GLOB manual_pages ${prefix}/share/man/man1/*.1)
execute_process(COMMAND gzip -9n ${manual_pages} COMMAND_ERROR_IS_FATAL ANY)

file(MAKE_DIRECTORY ${prefix}/share/lintian/overrides)
file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/debian/lintian-overrides ${prefix}/share/lintian/overrides/cjvm)
execute_process(COMMAND chmod -R u=rwX,go=rX ${prefix} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND find ${prefix}/lib -type f -exec chmod 644 {} + COMMAND_ERROR_IS_FATAL ANY)
