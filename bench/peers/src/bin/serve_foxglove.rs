//! Serves one channel of 100-byte messages with the `foxglove` crate, as serving.py describes.

use std::error::Error;
use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().collect();
    let [_, backlog, ticks, per_tick] = &words[..] else {
        return Err("it takes three arguments".into());
    };
    let (ticks, per_tick): (u64, u64) = (ticks.parse()?, per_tick.parse()?);

    let server = foxglove::WebSocketServer::new()
        .bind("127.0.0.1", 0)
        .message_backlog_size(backlog.parse()?)
        .start_blocking()?;
    let channel = foxglove::ChannelBuilder::new("/small").message_encoding("raw").build_raw()?;
    let payload = [b'x'; 100];
    println!("{}", server.port());
    std::io::stdin().read_line(&mut String::new())?;

    // Timing each call would slow down a fast logger.
    let times_calls = per_tick <= 100;
    let mut nanos = Vec::with_capacity(if times_calls { (ticks * per_tick) as usize } else { 0 });
    let start = Instant::now();
    for tick in (0..ticks).take_while(|_| start.elapsed() < Duration::from_millis(ticks)) {
        std::thread::sleep(Duration::from_millis(tick).saturating_sub(start.elapsed()));
        for _ in 0..per_tick {
            let before = times_calls.then(Instant::now);
            channel.log(&payload);
            nanos.extend(before.map(|before| before.elapsed().as_nanos()));
        }
    }
    nanos.sort_unstable();
    if times_calls {
        print!("{} {}", nanos[nanos.len() / 2], nanos[nanos.len() * 99 / 100]);
    }
    Ok(())
}
