package dev.trellis.event;

import static java.util.Objects.requireNonNull;

import dev.trellis.internal.Internal;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** A fault that the user can mend. Its message names the place and the cause, so no stack trace is shown. */
public class UserError extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UserError(String message) {
        super(message, null, false, false);
    }

    public UserError(String message, Throwable cause) {
        super(message, cause, false, false);
    }

    /** Says why a file could not be read or written. */
    @Internal
    public static UserError of(Object file, IOException cause) {
        String why = cause instanceof FileSystemException system ? system.getReason() : cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            why = "no such file or folder";
        } else if (cause instanceof AccessDeniedException) {
            why = "permission denied";
        } else if (cause instanceof FileAlreadyExistsException) {
            why = "a file is in the way";
        }
        return new UserError(file + ": " + why, cause);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
