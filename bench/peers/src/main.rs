//! Writes the small and large workloads with the `mcap` or the `foxglove` crate. The first argument
//! names the crate, the second how many threads compress, and the rest are as writing.py describes.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

type Outcome = Result<(), Box<dyn Error>>;

const ENCODING: &str = "application/octet-stream";

fn write_mcap<'a>(
    file: BufWriter<File>,
    options: mcap::WriteOptions,
    topics: &[String],
    messages: impl Iterator<Item = &'a [u8]>,
) -> Outcome {
    let mut writer = options.create(file)?;
    let mut ids = Vec::new();
    for topic in topics {
        ids.push(writer.add_channel(0, topic, ENCODING, &BTreeMap::new())?);
    }
    for ((sequence, message), &channel_id) in (0..).zip(messages).zip(ids.iter().cycle()) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos() as u64;
        let header = mcap::records::MessageHeader {
            channel_id,
            sequence,
            log_time: now,
            publish_time: now,
        };
        writer.write_to_known_channel(&header, message)?;
    }
    writer.finish()?;
    Ok(writer.into_inner().flush()?)
}

fn write_foxglove<'a>(
    file: BufWriter<File>,
    options: mcap::WriteOptions,
    topics: &[String],
    messages: impl Iterator<Item = &'a [u8]>,
) -> Outcome {
    let writer = foxglove::McapWriter::with_options(options).create(file)?;
    let mut channels = Vec::new();
    for topic in topics {
        let builder = foxglove::ChannelBuilder::new(topic).message_encoding(ENCODING);
        channels.push(builder.build_raw()?);
    }
    for (message, channel) in messages.zip(channels.iter().cycle()) {
        channel.log(message);
    }
    Ok(writer.close()?.flush()?)
}

fn main() -> Outcome {
    let words: Vec<String> = std::env::args().collect();
    let [_, peer, threads, _, output, count, compression, pool, size, channels] = &words[..] else {
        return Err("a writer takes nine arguments".into());
    };
    let pool = std::fs::read(pool)?;
    let messages = pool.chunks(size.parse()?).cycle().take(count.parse()?);
    let topics: Vec<String> = (0..channels.parse::<u16>()?).map(|n| format!("/{n}")).collect();
    let options = mcap::WriteOptions::new()
        .chunk_size(Some(1 << 20))
        .compression((compression == "zstd").then_some(mcap::Compression::Zstd))
        .compression_level(1)
        .compression_threads(threads.parse()?);

    let start = Instant::now();
    let file = BufWriter::with_capacity(1 << 20, File::create_new(output)?);
    if peer == "mcap" {
        write_mcap(file, options, &topics, messages)?;
    } else {
        write_foxglove(file, options, &topics, messages)?;
    }
    print!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
