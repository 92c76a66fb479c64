fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../proto");
    let schema = protox::compile(["artel/link.proto"], ["../../proto"])?;
    prost_build::Config::new()
        .bytes(["."])
        .message_attribute(".artel.SocketId", "#[derive(PartialOrd, Ord)]")
        .message_attribute(".artel.Id", "#[derive(PartialOrd, Ord)]")
        .skip_debug([".artel.Id"])
        .compile_fds(schema)?;
    Ok(())
}
