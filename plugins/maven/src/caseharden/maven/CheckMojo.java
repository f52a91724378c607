package caseharden.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Judges the tests that a change adds or edits. */
@Mojo(name = "check", defaultPhase = LifecyclePhase.VERIFY, aggregator = true)
public final class CheckMojo extends CommandMojo {}
