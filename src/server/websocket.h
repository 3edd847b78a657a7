#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "server/http.h"

namespace tailrace::server {

using Socket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;
using HttpRequest = boost::beast::http::request<boost::beast::http::string_body>;

bool asks_for_websocket(const HttpRequest& request, std::string_view protocol);

/// Accepts the upgrade, and runs the response's conversation until the peer leaves or the socket's
/// context is stopped. That context must not be run again.
void run_websocket(Socket& socket, const HttpRequest& request, const Response& response);

}  // namespace tailrace::server
