//! Makes a long recording of a short one, by playing it again and again with later log times:
//! `repeat_mcap INPUT TIMES OUTPUT`.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().collect();
    let [_, input, times, output] = &words[..] else {
        return Err("usage: repeat_mcap INPUT TIMES OUTPUT".into());
    };
    let content = std::fs::read(input)?;
    let summary = mcap::Summary::read(&content)?.ok_or("the file has no summary")?;
    let statistics = summary.stats.ok_or("the file has no statistics")?;
    let length = statistics.message_end_time - statistics.message_start_time + 1;

    let options = mcap::WriteOptions::new().chunk_size(Some(1 << 20)).compression_threads(0);
    let mut writer = options.create(BufWriter::new(File::create(output)?))?;
    for turn in 0..times.parse::<u64>()? {
        for message in mcap::MessageStream::new(&content)? {
            let mut message = message?;
            message.log_time += turn * length;
            message.publish_time += turn * length;
            writer.write(&message)?;
        }
    }
    writer.finish()?;
    Ok(writer.into_inner().flush()?)
}
