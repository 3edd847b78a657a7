//! Writes the small, large and latency workloads with the `mcap` or the `foxglove` crate. The first argument
//! names the crate, the second how many threads compress, and the rest are as writing.py describes.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

type Outcome = Result<(), Box<dyn Error>>;

const ENCODING: &str = "application/octet-stream";

const CALLS_PER_MILLISECOND: usize = 100;

/// Calls `log` with each message's number and bytes. If `paced`, it prints the nanoseconds of the
/// median call, and of the one in ten thousand, less the clock's own.
fn log_all<'a>(
    messages: impl Iterator<Item = &'a [u8]>,
    paced: bool,
    mut log: impl FnMut(usize, &[u8]) -> Outcome,
) -> Outcome {
    if !paced {
        return messages.enumerate().try_for_each(|(sent, message)| log(sent, message));
    }
    let messages: Vec<_> = messages.collect();
    let mut calls = vec![Duration::MAX; messages.len()];
    let mut nothings = calls.clone();
    let start = Instant::now();
    for (sent, message) in messages.iter().enumerate() {
        if sent % CALLS_PER_MILLISECOND == 0 {
            let due = Duration::from_millis((sent / CALLS_PER_MILLISECOND) as u64);
            std::thread::sleep(due.saturating_sub(start.elapsed()));
        }
        let first = Instant::now();
        let second = Instant::now();
        log(sent, message)?;
        calls[sent] = second.elapsed();
        nothings[sent] = second - first;
    }
    calls.sort_unstable();
    nothings.sort_unstable();
    let sent = messages.len();
    for rank in [sent / 2, sent * 9999 / 10_000] {
        print!("{} ", calls[rank].saturating_sub(nothings[sent / 2]).as_nanos());
    }
    Ok(())
}

fn write_mcap<'a>(
    file: BufWriter<File>,
    options: mcap::WriteOptions,
    topics: &[String],
    messages: impl Iterator<Item = &'a [u8]>,
    paced: bool,
) -> Outcome {
    let mut writer = options.create(file)?;
    let mut ids = Vec::new();
    for topic in topics {
        ids.push(writer.add_channel(0, topic, ENCODING, &BTreeMap::new())?);
    }
    let mut ids = ids.iter().cycle();
    log_all(messages, paced, |sent, message| {
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos() as u64;
        let header = mcap::records::MessageHeader {
            channel_id: *ids.next().ok_or("there is no channel")?,
            sequence: sent as u32,
            log_time: now,
            publish_time: now,
        };
        Ok(writer.write_to_known_channel(&header, message)?)
    })?;
    writer.finish()?;
    Ok(writer.into_inner().flush()?)
}

fn write_foxglove<'a>(
    file: BufWriter<File>,
    options: mcap::WriteOptions,
    topics: &[String],
    messages: impl Iterator<Item = &'a [u8]>,
    paced: bool,
) -> Outcome {
    let writer = foxglove::McapWriter::with_options(options).create(file)?;
    let mut channels = Vec::new();
    for topic in topics {
        let builder = foxglove::ChannelBuilder::new(topic).message_encoding(ENCODING);
        channels.push(builder.build_raw()?);
    }
    let mut channels = channels.iter().cycle();
    log_all(messages, paced, |_, message| {
        channels.next().ok_or("there is no channel")?.log(message);
        Ok(())
    })?;
    Ok(writer.close()?.flush()?)
}

fn main() -> Outcome {
    let words: Vec<String> = std::env::args().collect();
    let [_, peer, threads, workload, output, count, compression, pool, size, channels] = &words[..] else {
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
    let paced = workload == "latency";

    let start = Instant::now();
    let file = BufWriter::with_capacity(1 << 20, File::create_new(output)?);
    if peer == "mcap" {
        write_mcap(file, options, &topics, messages, paced)?;
    } else {
        write_foxglove(file, options, &topics, messages, paced)?;
    }
    print!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
