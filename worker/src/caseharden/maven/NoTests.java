package caseharden.maven;

/** Surefire downloads its provider only when it has a class to run. This one runs nothing. */
public final class NoTests {}
