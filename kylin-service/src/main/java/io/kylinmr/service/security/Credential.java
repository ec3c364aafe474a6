package io.kylinmr.service.security;

/** What a login showed. Its sessions and connections last while that still holds. */
sealed interface Credential permits PasswordHash, DirectoryLogins.Login {}
